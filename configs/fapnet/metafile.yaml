Collections:
  - Name: FAPNet
    Paper:
      Title: Feature Aggregation and Propagation Network for Camouflaged Object Detection
      URL: https://arxiv.org/abs/2212.00990
    Code:
      URL: https://github.com/taozh2017/FAPNet
      Version: 1c791a1bf210
    License: None stated
    README: configs/fapnet/README.md
Models:
  - Name: fapnet_res2net50_cod10k-camo
    In Collection: FAPNet
    Config: configs/fapnet/fapnet_res2net50_cod10k-camo.py
    Converted From:
      Weights: https://drive.google.com/file/d/1qjb70ZGwExei21x6uMQbUAwZ0Ts4Z-xk
    Results:  # as published
      - Task: Camouflaged Object Detection
        Dataset: COD10K
        Metrics: {S: 0.822, Weighted F: 0.694, MAE: 0.036}
