Collections:
  - Name: Default detector
    License: Non-commercial research only, as COD10K and DAVIS are
    README: configs/default/README.md
Models:
  - Name: default
    In Collection: Default detector
    Config: configs/default/default.py
    Weights: mmvcod/models/methods/default/head.pth
