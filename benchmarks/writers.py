from tests.writers import pngs  # noqa: F401
