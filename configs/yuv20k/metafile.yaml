Collections:
  - Name: YUV20K
    Paper:
      Title: "YUV20K: A Complexity-Driven Benchmark and Trajectory-Aware Alignment Model for Video Camouflaged Object Detection"
      URL: https://arxiv.org/abs/2604.09985
    README: configs/yuv20k/README.md
Models:
  - Name: yuv20k_pvtv2-b5_cod10k
    In Collection: YUV20K
    Config: configs/icod/cod10k.py
  - Name: yuv20k_pvtv2-b5_moca-mask
    In Collection: YUV20K
    Config: configs/vcod/moca_mask.py
    Results:  # as published
      - Task: Video Camouflaged Object Detection
        Dataset: MoCA-Mask
        Metrics: {S: 0.700, Weighted F: 0.432, MAE: 0.008}
  - Name: yuv20k_pvtv2-b5_yuv20k
    In Collection: YUV20K
    Config: configs/vcod/yuv20k.py
