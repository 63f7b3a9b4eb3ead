# The front door. CMakeLists.txt describes the build, and scripts/check.py the checks.
BUILD ?= build
PREFIX ?= /usr/local
BENCH_SECONDS ?= 20
JOBS ?= $(shell nproc)
FUZZ_SECONDS ?= 300
# Debian's pytest, flake8 and mypy belong to the system's Python, whatever comes first on PATH.
CHECK = /usr/bin/python3 scripts/check.py --build "$(BUILD)" --jobs $(JOBS)
MAKEFLAGS += --no-print-directory

.PHONY: all bench demo dist dist-linux dist-windows install package lint format test test-clients \
	test-cpython test-findings test-install test-real test-systems test-windows fuzz clean

all:
	cmake -S . -B "$(BUILD)" -DHW_WERROR=OFF --log-level=WARNING
	cmake --build "$(BUILD)" --parallel $(JOBS)

demo:
	@scripts/install-packages build
	@$(MAKE) all
	$(CC) -O2 -g -pthread examples/mandelbrot.c -o "$(BUILD)/mandelbrot" -lm
	cd "$(BUILD)" && ./hotwait ./mandelbrot && ./hotwait export -o mandelbrot.html
	@echo "The result is in $(BUILD)/. Run the commands above from there, as ./hotwait."
	@echo "For the timeline, open $(abspath $(BUILD))/mandelbrot.html in a browser."

install: all
	cmake --install "$(BUILD)" --prefix "$(PREFIX)"

# One after the other, since the first may empty the folder that both write to.
dist:
	@$(MAKE) dist-linux
	@$(MAKE) dist-windows

# The tarball that runs on any glibc from 2.28. It needs micromamba.
dist-linux:
	@scripts/install-packages build
	@python3 scripts/dist.py --build "$(BUILD)" --jobs $(JOBS)

# The zip for Windows. It needs apt, for the sources of three libraries.
dist-windows:
	@scripts/install-packages windows
	@python3 scripts/dist_windows.py --build "$(BUILD)" --jobs $(JOBS)

# Packages for this system alone: a tarball and, on Debian and its kin, a .deb.
package: all
	cpack --config "$(BUILD)/CPackConfig.cmake" -B "$(BUILD)/packages"

lint:
	@$(CHECK) lint

format:
	@$(CHECK) format

test:
	@scripts/install-packages build test clients
	@$(CHECK) test

# The zip, under Wine.
test-windows:
	@scripts/install-packages build windows wine
	@$(CHECK) windows

# Real ITT clients, Go, MPICH and Firefox, which are too large for CI. It needs micromamba.
test-clients: all dist-windows
	@scripts/install-packages build test large wine
	cmake -S . -B "$(BUILD)/drivers" -DHW_TESTS=ON --log-level=WARNING
	cmake --build "$(BUILD)/drivers" --parallel $(JOBS) --target tools
	HOTWAIT_BUILD="$(BUILD)" HOTWAIT_TOOLS="$(BUILD)/drivers/tools" \
		/usr/bin/python3 -m pytest -q tests/clients
	HOTWAIT_BUILD="$(BUILD)" HOTWAIT_BROWSER=firefox /usr/bin/python3 -m pytest -q \
		tests/e2e/output/test_*page*.py

# Keeps what the tests record, and then clicks every finding of each result in the page.
test-findings:
	rm -rf "$(BUILD)/kept" && mkdir -p "$(BUILD)/kept"
	HOTWAIT_KEEP="$(abspath $(BUILD))/kept" $(MAKE) test test-windows
	HOTWAIT_BUILD="$(BUILD)" /usr/bin/python3 -m pytest -q -n $(JOBS) tests/findings

# Databases, GROMACS and Java, whose summaries must name their known bottlenecks.
test-real: all
	@scripts/install-packages build test clients real
	HOTWAIT_BUILD="$(BUILD)" /usr/bin/python3 -m pytest -q tests/real
	HOTWAIT_BUILD="$(BUILD)" /usr/bin/python3 -m pytest -q tests/e2e -k "real_commands or blas"

# CPython's tests of threads, signals and processes, without hotwait and under each engine.
test-cpython: all
	@scripts/install-packages large
	@/usr/bin/python3 scripts/compare_cpython.py --build "$(BUILD)"

# Installs the .deb and removes it again, as root; and builds and installs a clone of HEAD.
test-install: all
	@scripts/install-packages build test large
	HOTWAIT_BUILD="$(BUILD)" /usr/bin/python3 -m pytest -q tests/installed

# The tarball, and `make demo`, in each Debian of RELEASES, or else in 11 and 13. It needs root.
test-systems: dist-linux
	@scripts/install-packages systems
	@/usr/bin/python3 scripts/systems.py --build "$(BUILD)" --releases $(RELEASES)

# Each of FUZZ_TARGETS, or else all of tests/fuzz, for FUZZ_SECONDS.
fuzz:
	@scripts/install-packages build test
	@$(CHECK) fuzz --seconds $(FUZZ_SECONDS) --targets $(FUZZ_TARGETS)

# Each of BENCH_PARTS, or else all that scripts/bench.py lists.
bench:
	@scripts/install-packages build test clients real
	@$(MAKE) all
	@/usr/bin/python3 scripts/bench.py --build "$(BUILD)" --seconds $(BENCH_SECONDS) \
		--only $(BENCH_PARTS)

clean:
	rm -rf "$(BUILD)"
