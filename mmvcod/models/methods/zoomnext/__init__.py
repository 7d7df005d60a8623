"""ZoomNeXt (Pang et al., TPAMI 2024). Its parts are shared with the YUV20K model."""
