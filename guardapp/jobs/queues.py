# Apart, so that neither the archive nor a model ever delays a proof.
QUEUES = ("proofs", "archive", "models")
