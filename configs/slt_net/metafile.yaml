Collections:
  - Name: SLT-Net
    Paper:
      Title: "Implicit Motion Handling for Video Camouflaged Object Detection"
      URL: https://arxiv.org/abs/2203.07363
    Code:
      URL: https://github.com/XuelianCheng/SLT-Net
      Version: ca6e5b89cfb5
    License: No licence is stated
    README: configs/slt_net/README.md
Models:
  - Name: slt-net-image_pvtv2-b5_cod10k
    In Collection: SLT-Net
    Config: configs/slt_net/slt-net-image_pvtv2-b5_cod10k.py
    Converted From:
      Weights: https://drive.google.com/file/d/1_u4dEdxM4AKuuh6EcWHAlo8EtR7e8q5v
  - Name: slt-net_pvtv2-b5_moca-mask
    In Collection: SLT-Net
    Config: configs/slt_net/slt-net_pvtv2-b5_moca-mask.py
    Converted From:
      Weights: https://drive.google.com/file/d/1_u4dEdxM4AKuuh6EcWHAlo8EtR7e8q5v
    Results:  # as published
      - Task: Video Camouflaged Object Detection
        Dataset: MoCA-Mask
        Metrics: {S: 0.637, Weighted F: 0.304, MAE: 0.027}
  - Name: slt-net-long_pvtv2-b5_moca-mask
    In Collection: SLT-Net
    Config: configs/slt_net/slt-net-long_pvtv2-b5_moca-mask.py
    Converted From:
      Weights: https://drive.google.com/file/d/1_u4dEdxM4AKuuh6EcWHAlo8EtR7e8q5v
    Results:  # as published
      - Task: Video Camouflaged Object Detection
        Dataset: MoCA-Mask
        Metrics: {S: 0.631, Weighted F: 0.311, MAE: 0.027}
