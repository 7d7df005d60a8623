from tests.sam.conftest import stand_in  # noqa: F401
