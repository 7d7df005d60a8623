Collections:
  - Name: EMIP
    Paper:
      Title: "Explicit Motion Handling and Interactive Prompting for Video Camouflaged Object Detection"
      URL: https://arxiv.org/abs/2403.01968
    Code:
      URL: https://github.com/zhangxin06/EMIP
      Version: 93918f3033e3
    License: No licence is stated
    README: configs/emip/README.md
Models:
  - Name: emip_pvtv2-b5_moca-mask
    In Collection: EMIP
    Config: configs/emip/emip_pvtv2-b5_moca-mask.py
    Converted From:
      Weights: https://drive.google.com/file/d/1hg-lyRFVibX-mbIWkNyKSYX9yqi65Ak9
    Results:  # as published
      - Task: Video Camouflaged Object Detection
        Dataset: MoCA-Mask
        Metrics: {S: 0.669, Weighted F: 0.374, MAE: 0.017}
  - Name: emip-long_pvtv2-b5_moca-mask
    In Collection: EMIP
    Config: configs/emip/emip-long_pvtv2-b5_moca-mask.py
    Converted From:
      Weights: https://drive.google.com/file/d/1hg-lyRFVibX-mbIWkNyKSYX9yqi65Ak9
    Results:  # as published
      - Task: Video Camouflaged Object Detection
        Dataset: MoCA-Mask
        Metrics: {S: 0.675, Weighted F: 0.381, MAE: 0.015}
