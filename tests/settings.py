from guardapp.settings import *  # noqa: F403
