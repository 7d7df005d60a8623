import av
import numpy as np
import pytest

from mmvcod.errors import InputError
from mmvcod.media.video_frames import index_video, read_video_frame
from mmvcod.media.video_reader import VideoReader

PATCHES = np.array([(180, 60, 40), (50, 140, 70), (40, 70, 190), (128, 128, 128)])
LUMA = (0.2627, 0.6780, 0.0593)
TO_BT2020 = np.array(  # ITU-R BT.2087
    [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]]
)


def pq(light):
    power = (light * 203 / 10000) ** (2610 / 16384)
    return ((3424 + 2413 * 32 * power) / (4096 + 2392 * 32 * power)) ** (2523 / 32)


def hlg(light):
    scene = (light * 203 / 1000) ** (1 / 1.2)
    bright = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), bright)


def constant_luminance(signal):
    """Table 4 of ITU-R BT.2020, for colours above the curve's linear foot."""
    light = ((signal + 0.0993) / 1.0993) ** (1 / 0.45)
    luma = 1.0993 * (light @ LUMA) ** 0.45 - 0.0993
    blue, red = signal[:, 2] - luma, signal[:, 0] - luma
    blue /= np.where(blue <= 0, 2 * 0.9702, 2 * 0.7908)
    return luma, blue, red / np.where(red <= 0, 2 * 0.8592, 2 * 0.4968)


def write(path, signal, transfer, matrix=9):
    """One frame of BT.2020 with a stripe for each colour, losslessly."""
    luma = signal @ LUMA
    blue, red = (signal[:, 2] - luma) / 1.8814, (signal[:, 0] - luma) / 1.4746
    if matrix == 10:
        luma, blue, red = constant_luminance(signal)
    planes = np.rint([64 + 876 * luma, 512 + 896 * blue, 512 + 896 * red]).astype("<u2")
    frame = av.VideoFrame(64, 16, "yuv444p10le")
    for plane, values in zip(frame.planes, planes, strict=True):
        row = np.resize(np.repeat(values, 16), plane.line_size // 2)
        plane.update(np.tile(row, (16, 1)))
    with av.open(path, "w") as file:
        stream = file.add_stream("ffv1", rate=25, width=64, height=16)
        codec = stream.codec_context
        codec.pix_fmt = "yuv444p10le"
        codec.colorspace, codec.color_primaries, codec.color_trc = matrix, 9, transfer
        codec.color_range = 1
        file.mux([*stream.encode(frame), *stream.encode(None)])
    reader = VideoReader(path)
    ((_, _, frame),) = reader
    return reader.to_rgb(frame)[8, 8::16]


@pytest.mark.parametrize(
    ("transfer", "curve"), [(16, pq), (18, hlg), (14, lambda light: light ** (1 / 2.4))]
)
def test_hdr_and_wide_colours_look_like_their_source(transfer, curve, tmp_path):
    signal = curve((PATCHES / 255) ** 2.4 @ TO_BT2020.T)
    shown = write(tmp_path / "a.mkv", signal, transfer)
    np.testing.assert_allclose(shown, PATCHES, atol=6)


def test_highlights_keep_their_order(tmp_path):
    light = np.repeat([[0.8], [1], [1.5], [3]], 3, axis=1)
    assert (
        np.diff(write(tmp_path / "a.mkv", pq(light), 16)[:, 0].astype(int)) > 0
    ).all()


def test_constant_luminance_video_looks_like_its_source(tmp_path):
    signal = ((PATCHES / 255) ** 2.4 @ TO_BT2020.T) ** (1 / 2.4)
    shown = write(tmp_path / "a.mkv", signal, 14, matrix=10)
    np.testing.assert_allclose(shown, PATCHES, atol=3)


def test_decord_is_refused_for_colours_that_it_would_misread(tmp_path):
    pytest.importorskip("decord")
    write(tmp_path / "a.mkv", PATCHES / 255, 18)
    with pytest.raises(InputError, match="decord misreads its colours"):
        read_video_frame(index_video(tmp_path / "a.mkv", "decord")[0])


@pytest.mark.parametrize(("black", "white"), [(7400, 7910), (0, 4095), (0, 65535)])
def test_thermal_video_is_visible_on_one_scale(black, white, tmp_path):
    levels = np.zeros((70, 16, 64))
    levels[:, :, 32:] = np.minimum(np.arange(70) / 60, 1)[:, None, None]
    with av.open(tmp_path / "a.mkv", "w") as file:
        stream = file.add_stream("ffv1", rate=25, width=64, height=16)
        stream.codec_context.pix_fmt = "gray16le"
        for counts in np.rint(black + levels * (white - black)).astype(np.uint16):
            file.mux(stream.encode(av.VideoFrame.from_ndarray(counts, "gray16le")))
        file.mux(stream.encode(None))
    reader = VideoReader(tmp_path / "a.mkv")
    shown = np.array([reader.to_rgb(frame) for _, _, frame in reader])
    np.testing.assert_allclose(shown[..., 1], 255 * levels, atol=1)
    assert np.array_equal(read_video_frame(index_video(reader.path)[30]), shown[30])
