Collections:
  - Name: C2FNet-V2
    Paper:
      Title: Camouflaged Object Detection via Context-aware Cross-level Fusion
      URL: https://arxiv.org/abs/2207.13362
    Code:
      URL: https://github.com/Ben57882/C2FNet-TSCVT
      Version: 6971d2080523
    License: Research and education only
    README: configs/c2fnet_v2/README.md
Models:
  - Name: c2fnet-v2_res2net50_cod10k-camo
    In Collection: C2FNet-V2
    Config: configs/c2fnet_v2/c2fnet-v2_res2net50_cod10k-camo.py
    Converted From:
      Weights: https://pan.baidu.com/s/1WLRdub4Rz7xSxd-vuMqEaQ
    Results:  # as published
      - Task: Camouflaged Object Detection
        Dataset: COD10K
        Metrics: {S: 0.811, Weighted F: 0.691, MAE: 0.036}
