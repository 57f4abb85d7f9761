"""Commands that check and safeguard the workspace."""
