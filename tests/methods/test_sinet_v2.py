from tests.parity import Parity


class TestSINetV2(Parity):
    name = "sinet_v2"
