import faiss
import numpy as np
import pytest

from database.index.vectors import Vectors


@pytest.fixture(params=[1, 2])
def threads(request):
    before = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(request.param)
    yield
    faiss.omp_set_num_threads(before)


def test_questions_asked_together_get_the_very_answers_that_they_get_alone(threads):
    random, vectors = np.random.default_rng(0), Vectors(640)
    ids, rows = vectors.extend(30_000)  # enough for FAISS to change its method with the queries
    ids[:], rows[:] = np.arange(1, len(ids) + 1), random.standard_normal(rows.shape, np.float32)
    queries = random.standard_normal((4, 640), np.float32)
    gone = int(vectors.best_of_each([(queries[3:], 1)])[0][0]["template"][0])
    vectors.remove([gone])
    questions = [(queries[:3], 100), (queries[3:], 20)]
    for (asked, count), (found, _) in zip(questions, vectors.best_of_each(questions), strict=True):
        assert found.tobytes() == vectors.best_of_each([(asked, count)])[0][0].tobytes()
        scores = (rows @ asked.T).max(axis=1)
        best = np.argsort(-scores)[:count]
        assert found["template"].tolist() == (best + 1).tolist()
        assert found["score"] == pytest.approx(scores[best], abs=1e-3)
