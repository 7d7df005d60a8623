"""Build script. The metadata is in pyproject.toml."""

from setuptools import find_namespace_packages, find_packages, setup

# configs/ stays at the top of the checkout, as in every OpenMMLab project, and
# ships in the wheel as mmvcod/configs.
config_folders = find_namespace_packages("configs", exclude=["*__pycache__"])

setup(
    packages=[
        *find_packages(include=["mmvcod*"]),
        *(f"mmvcod.configs.{folder}" for folder in config_folders),
    ],
    package_dir={"mmvcod": "mmvcod", "mmvcod.configs": "configs"},
    package_data={
        "": [
            "*.yaml",
            "*.yml",
            "*.md",
            "*.html",
            "*.css",
            "*.js",
            "*.json",
            "*.npz",
            "*.pth",
            "*.safetensors",
        ]
    },
)
