from tests.parity import Parity


class TestCamoFormer(Parity):
    name = "camoformer"
    test_loss = None  # its authors published no training code
