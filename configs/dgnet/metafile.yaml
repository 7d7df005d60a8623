Collections:
  - Name: DGNet
    Paper:
      Title: Deep Gradient Learning for Efficient Camouflaged Object Detection
      URL: https://arxiv.org/abs/2205.12853
    Code:
      URL: https://github.com/GewelsJI/DGNet
      Version: 1ecc47a64245
    License: MIT
    README: configs/dgnet/README.md
Models:
  - Name: dgnet_efficientnet-b4_cod10k-camo
    In Collection: DGNet
    Config: configs/dgnet/dgnet_efficientnet-b4_cod10k-camo.py
    Converted From:
      Weights: https://drive.google.com/file/d/136-nbdodomrfO0TcHah84W9gA-PHJDfZ
    Results:  # as published
      - Task: Camouflaged Object Detection
        Dataset: COD10K
        Metrics: {S: 0.822, Weighted F: 0.693, MAE: 0.033}
  - Name: dgnet-s_efficientnet-b1_cod10k-camo
    In Collection: DGNet
    Config: configs/dgnet/dgnet-s_efficientnet-b1_cod10k-camo.py
    Converted From:
      Weights: https://drive.google.com/file/d/1dEVmkTtrnuKm57tbwDGwoaopmBmhJwbb
    Results:  # as published
      - Task: Camouflaged Object Detection
        Dataset: COD10K
        Metrics: {S: 0.810, Weighted F: 0.672, MAE: 0.036}
