"""Whole models, and the contract that testing, prediction and export rely on."""
