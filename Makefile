PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
INSTALLED := .venv/.installed
CONDA ?= micromamba
UPSTREAM := .venv/upstream
# Small tensors gain more from a process on each core than from threads.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest -n auto --maxprocesses 4

.PHONY: install demo test test-slow test-upstream gpu-check lint default-weights

install: $(INSTALLED)

demo: $(INSTALLED)
	$(BIN)/mmvcod demo --out work_dirs/demo

test: $(INSTALLED)
	$(PYTEST) -m 'not slow and not trial'

test-slow: $(INSTALLED)
	$(PYTEST) -m slow

# The model, data and runner on upstream OpenMMLab, and checkpoints between the lines.
# For time, it leaves out slow tests, torch.compile and most configs.
test-upstream: $(UPSTREAM)/.installed
	MMVCOD_OTHER_PYTHON="$(CURDIR)/$(BIN)/python" OMP_NUM_THREADS=1 \
		$(UPSTREAM)/bin/pytest -n auto --maxprocesses 4 -m 'not slow and not trial' \
		tests/models tests/datasets tests/engine tests/cli/test_train_and_test.py \
		tests/inference/test_inferencer.py tests/test_installed.py \
		-k 'not compiling and (not every_config or b2 or examples)'

# ARGS=--dry-run tries the check itself on a machine with no GPU.
gpu-check: $(INSTALLED)
	$(BIN)/python tools/gpu_check.py $(ARGS)

# The default detector's head, from the samples that docs/detector.md lists.
SAMPLES ?= ../shared/data
default-weights: $(INSTALLED)
	$(BIN)/mmvcod train default/default.py --work-dir work_dirs/default \
		--data-root $(SAMPLES)/cod10k --data-root $(SAMPLES)/davis
	$(BIN)/mmvcod export work_dirs/default/iter_200.pth \
		--out mmvcod/models/methods/default/head.pth

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# PySODMetrics goes in without its own caps, since the scikit-image that they ask
# for does not build on this Python. mmcv asks for opencv-python, which needs libGL.
# Both builds of OpenCV write cv2/, so the headless one goes in last.
$(INSTALLED): pyproject.toml setup.py constraints.txt .python-version
	@command -v $(PYTHON) >/dev/null || { echo "make needs $(PYTHON). To give its path:" \
		"make install PYTHON=PATH" >&2; exit 1; }
	@! [ -d .venv ] || [ -d .venv/lib/python$$($(PYTHON) -V | grep -oE '3\.[0-9]+') ] || \
		{ echo ".venv is for another Python. Move or delete it first." >&2; exit 1; }
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -c constraints.txt -e '.[onedl,dev]'
	$(BIN)/pip install -c constraints.txt --no-deps pysodmetrics
	$(BIN)/pip install --force-reinstall --no-deps \
		$$($(BIN)/pip list --format=freeze | grep ^opencv-python-headless=)
	touch $@

# First what an OpenMMLab user has, then mmvcod, which may change none of it.
$(UPSTREAM)/.installed: pyproject.toml setup.py constraints-upstream.txt | $(INSTALLED)
	rm -rf $(UPSTREAM)
	$(CONDA) create -y -q -p $(UPSTREAM) --override-channels -c conda-forge \
		python=3.10 'mmcv=2.1.0=cpu*' mmengine=0.10.7 pytorch=2.1.2 torchvision \
		'numpy<2' 'setuptools<82' pip
	$(UPSTREAM)/bin/pip install -c constraints-upstream.txt 'numpy<2' \
		mmsegmentation==1.2.2 ftfy regex hypothesis pytest pytest-xdist
	$(UPSTREAM)/bin/pip list --format=freeze > $(UPSTREAM)/before.txt
	$(UPSTREAM)/bin/pip install -c constraints-upstream.txt -e '.[model,tensorboard]'
	$(UPSTREAM)/bin/pip list --format=freeze > $(UPSTREAM)/after.txt
	! grep -vxFf $(UPSTREAM)/after.txt $(UPSTREAM)/before.txt
	touch $@
