Collections:
  - Name: BiRefNet
    Paper:
      Title: Bilateral Reference for High-Resolution Dichotomous Image Segmentation
      URL: https://arxiv.org/abs/2401.03407
    Code:
      URL: https://github.com/ZhengPeng7/BiRefNet
      Version: 25cb9309bacf
    License: MIT
    README: configs/birefnet/README.md
Models:
  - Name: birefnet_swin-l_cod10k-camo
    In Collection: BiRefNet
    Config: configs/birefnet/birefnet_swin-l_cod10k-camo.py
    Weights: https://huggingface.co/ZhengPeng7/BiRefNet-COD/resolve/main/model.safetensors
    Converted From:
      Weights: https://drive.google.com/file/d/1tM5M72k7a8aKF-dYy-QXaqvfEhbFaWkC
    Results:  # as published
      - Task: Camouflaged Object Detection
        Dataset: COD10K
        Metrics: {S: 0.913, Weighted F: 0.874, MAE: 0.014}
