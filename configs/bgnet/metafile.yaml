Collections:
  - Name: BGNet
    Paper:
      Title: Boundary-Guided Camouflaged Object Detection
      URL: https://arxiv.org/abs/2207.00794
    Code:
      URL: https://github.com/thograce/BGNet
      Version: 54e412f5d111
    License: Research and education only
    README: configs/bgnet/README.md
Models:
  - Name: bgnet_res2net50_cod10k-camo
    In Collection: BGNet
    Config: configs/bgnet/bgnet_res2net50_cod10k-camo.py
    Converted From:
      Weights: https://drive.google.com/file/d/1RQFRgQNtXYfKW4bm5veU4_4ikgPiuEwl
    Results:  # as published
      - Task: Camouflaged Object Detection
        Dataset: COD10K
        Metrics: {S: 0.831, Weighted F: 0.722, MAE: 0.033}
