Collections:
  - Name: SINet
    Paper:
      Title: Camouflaged Object Detection
      URL: https://openaccess.thecvf.com/content_CVPR_2020/papers/Fan_Camouflaged_Object_Detection_CVPR_2020_paper.pdf
    Code:
      URL: https://github.com/DengPingFan/SINet
      Version: 6202fb10efb6
    License: Non-commercial use only
    README: configs/sinet/README.md
Models:
  - Name: sinet_resnet50_cod10k-camo
    In Collection: SINet
    Config: configs/sinet/sinet_resnet50_cod10k-camo.py
    Converted From:
      Weights: https://drive.google.com/open?id=1iCkHXU55Or4gEtSqesijea6A5r8lVEYv
    Results:  # as published
      - Task: Camouflaged Object Detection
        Dataset: COD10K
        Metrics: {S: 0.776, Weighted F: 0.631, MAE: 0.043}
