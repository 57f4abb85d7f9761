"""Who speaks when. `legs` finds the speech in each channel, and `voices` divides it by speaker.

A leg is a channel with speech of its own, such as one side of a call. Its speech is joined end to
end and cut into blocks of a few minutes, and each block into segments of 0.2 s. Segments are
clustered by their speaker embeddings, and each cluster that remains is one voice.
"""
