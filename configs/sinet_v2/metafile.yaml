Collections:
  - Name: SINet-V2
    Paper:
      Title: Concealed Object Detection
      URL: https://arxiv.org/abs/2102.10274
    Code:
      URL: https://github.com/GewelsJI/SINet-V2
      Version: 5b9844c94d10
    License: Research and education only
    README: configs/sinet_v2/README.md
Models:
  - Name: sinet-v2_res2net50_cod10k-camo
    In Collection: SINet-V2
    Config: configs/sinet_v2/sinet-v2_res2net50_cod10k-camo.py
    Converted From:
      Weights: https://drive.google.com/file/d/1D3RKQ8Nzd0ArV_c47StVKEuaoYTwnclR
    Results:  # as published
      - Task: Camouflaged Object Detection
        Dataset: COD10K
        Metrics: {S: 0.815, Weighted F: 0.680, MAE: 0.037}
