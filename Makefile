# A thin front for CMake; docs/development.md describes the targets. Each target first installs
# the Debian packages that it lacks.

WERROR ?= OFF
FUZZ_SECONDS ?= 300
FUZZ_SEED ?= 0
SIMULATE_SEEDS ?= 5000
SIMULATE_QUEUE_SEEDS ?= 5000
SIMULATE_CLUSTER_SEEDS ?= 200
SIMULATE_MIXED_SEEDS ?= 100000
SOAK_MINUTES ?= 30
PREFIX ?= /usr/local
PYTHON ?= /usr/bin/python3
LEAT_SUITES ?= $(abspath ../shared/suites)
export LEAT_SUITES
SUITE ?= $(LEAT_SUITES)/json-schema

JOBS := $(shell getconf _NPROCESSORS_ONLN)
INSTALL := sh scripts/install-packages.sh
CONFIGURE := cmake -S . -G Ninja --log-level=WARNING -DLEAT_WERROR=$(WERROR)
CTEST := ctest --parallel $(JOBS) --output-on-failure --no-tests=error
# End-to-end tests mostly wait, so more of them run at once than there are cores.
AT_ONCE := 3
END_TO_END = $(PYTHON) -m pytest tests/e2e tests/compat --numprocesses $(AT_ONCE) \
    --dist loadfile $(PYTEST_ARGS)
C_FILES = $(shell find src tests bench -name '*.[ch]' -o -name '*.cpp')
# GCC 12's sanitizers cannot start under the wider address randomisation of newer kernels.
FIXED_ADDRESSES = $(shell setarch -R true 2>/dev/null && echo setarch -R)

.PHONY: all run test sanitize sanitize-address sanitize-thread simulate planted fuzz lint format clean
.PHONY: cluster bench bench-programs bench-test oracle conformance model soak screenshots
.PHONY: installables install uninstall package package-test surface release-data
.PHONY: limits scale
.NOTPARALLEL:

all:
	@$(INSTALL) build
	$(CONFIGURE) -B build -DLEAT_LTO=ON
	cmake --build build --target leat

run:
	@$(INSTALL) build run
	@$(MAKE) --no-print-directory all
	build/leat server start --dev

cluster:
	@$(INSTALL) build run
	@$(MAKE) --no-print-directory all
	sh scripts/cluster.sh

installables: all
	$(CONFIGURE) -B build -DCMAKE_INSTALL_PREFIX="$(PREFIX)"
	cmake --build build --target installables

install: installables
	DESTDIR="$(DESTDIR)" cmake --install build --strip

uninstall:
	cd "$(DESTDIR)$(PREFIX)" && rm -rf bin/leat lib/systemd/system/leat.service \
	    lib/sysusers.d/leat.conf share/leat share/doc/leat share/man/man1/leat.1 \
	    share/bash-completion/completions/leat share/zsh/*/_leat \
	    share/fish/vendor_completions.d/leat.fish

package:
	@$(INSTALL) package
	@$(MAKE) --no-print-directory installables PREFIX=/usr
	sh packaging/deb/build.sh build

package-test:
	@$(INSTALL) build package package-test
	$(PYTHON) -m pytest tests/package $(PYTEST_ARGS)

test:
	@$(INSTALL) build test
	@$(MAKE) --no-print-directory all
	sh scripts/fetch-minio.sh build/deps
	sh scripts/fetch-programs.sh prometheus build/deps/bin
	$(CONFIGURE) -B build/check -DLEAT_TESTS=ON
	cmake --build build/check --target test_programs
	$(CTEST) --test-dir build/check
	LEAT_BINARY="$(CURDIR)/build/leat" $(END_TO_END)

sanitize: sanitize-address sanitize-thread

sanitize-address sanitize-thread: AT_ONCE := 2
sanitize-address: SANITIZERS := address,undefined
sanitize-thread: SANITIZERS := thread
sanitize-address sanitize-thread: sanitize-%:
	@$(INSTALL) build test
	sh scripts/fetch-minio.sh build/deps
	$(CONFIGURE) -B build/$* -DLEAT_TESTS=ON -DLEAT_SANITIZE=$(SANITIZERS)
	cmake --build build/$*
	$(FIXED_ADDRESSES) $(CTEST) --test-dir build/$*
	LEAT_BINARY="$(CURDIR)/build/$*/leat" LEAT_SANITIZER=$* $(FIXED_ADDRESSES) $(END_TO_END)

surface: SCRIPT := surface.py
release-data: SCRIPT := make_release.py
surface release-data:
	@$(INSTALL) build test
	@$(MAKE) --no-print-directory all
	test $@ = surface || sh scripts/fetch-minio.sh build/deps
	PYTHONPATH=tests/e2e $(PYTHON) tests/compat/$(SCRIPT)

oracle:
	@$(INSTALL) build test
	@$(MAKE) --no-print-directory all
	sh scripts/fetch-programs.sh nats-server build/deps/bin
	$(PYTHON) -m pytest tests/oracle $(PYTEST_ARGS)

conformance:
	@$(INSTALL) build test
	$(CONFIGURE) -B build/check -DLEAT_TESTS=ON
	cmake --build build/check --target json_schema_suite
	build/check/tests/json_schema_suite "$(SUITE)" docs/schemas.md

simulate: export LEAT_SIM_JOBS := $(JOBS)
simulate:
	@$(INSTALL) build test
	$(CONFIGURE) -B build/check -DLEAT_TESTS=ON
	cmake --build build/check --target simulation queue_simulation cluster_simulation
	LEAT_SIM_SEEDS=$(SIMULATE_SEEDS) build/check/tests/simulation
	LEAT_SIM_SEEDS=$(SIMULATE_QUEUE_SEEDS) build/check/tests/queue_simulation
	LEAT_SIM_SEEDS=$(SIMULATE_CLUSTER_SEEDS) build/check/tests/cluster_simulation
	LEAT_SIM_SEEDS=$(SIMULATE_MIXED_SEEDS) build/check/tests/cluster_simulation everything_is_mixed

soak:
	@$(INSTALL) build test
	@$(MAKE) --no-print-directory all
	SOAK_MINUTES=$(SOAK_MINUTES) $(PYTHON) -m pytest -s tests/soak $(PYTEST_ARGS)

limits:
	@$(INSTALL) build test
	@$(MAKE) --no-print-directory all
	$(CONFIGURE) -B build/check -DLEAT_TESTS=ON
	cmake --build build/check --target channel_limits
	$(PYTHON) -m pytest tests/limits $(PYTEST_ARGS)

scale:
	@$(INSTALL) build test
	@$(MAKE) --no-print-directory all
	PYTHONPATH=tests/e2e $(PYTHON) tests/scale/run.py $(DIMENSIONS)

model:
	@$(INSTALL) model
	sh tests/model/check.sh build/model $(MODEL_FLAGS)

planted:
	@$(INSTALL) build test planted
	sh scripts/planted.sh

fuzz:
	@$(INSTALL) build fuzz
	CC=clang $(CONFIGURE) -B build/fuzz -DLEAT_FUZZ=ON -DLEAT_FUZZ_SECONDS=$(FUZZ_SECONDS) \
	    -DLEAT_FUZZ_SEED=$(FUZZ_SEED)
	cmake --build build/fuzz --target fuzz_programs
	$(FIXED_ADDRESSES) $(CTEST) --test-dir build/fuzz

# Debian's redis-server package is a system service and a link to this program from redis-tools.
# The benchmark starts a Redis of its own, so it makes the link and spares you the service.
bench-programs:
	@$(INSTALL) build bench
	$(CONFIGURE) -B build -DLEAT_LTO=ON -DLEAT_BENCH=ON -DLEAT_TESTS=OFF
	cmake --build build
	mkdir -p build/deps/bin && ln -sf /usr/bin/redis-check-rdb build/deps/bin/redis-server
	sh scripts/fetch-rabbitmq.sh build/deps
	sh scripts/fetch-programs.sh nats-server build/deps/bin
	sh scripts/fetch-minio.sh build/deps

bench bench-test: export PATH := $(PATH):$(CURDIR)/build/deps/bin

bench: bench-programs
	$(PYTHON) bench/run.py --build build $(BENCH_ARGS)

bench-test: bench-programs
	@$(INSTALL) test
	LEAT_BUILD=build $(PYTHON) -m pytest bench

lint:
	@$(INSTALL) build lint
	@echo clang-format && clang-format --dry-run --Werror $(C_FILES)
	$(PYTHON) -m flake8 bench examples scripts tests
	$(PYTHON) -m mypy bench examples/workers scripts
	MYPYPATH=tests/e2e $(PYTHON) -m mypy --follow-imports=silent --allow-untyped-calls tests/scale
	shellcheck packaging/deb/build.sh packaging/deb/post* packaging/deb/prerm
	shellcheck --shell=bash src/cli/completion/leat.bash
	shellcheck scripts/*.sh tests/model/*.sh examples/*/*.sh .ci/run
	$(PYTHON) -m pytest -q tests/scripts
	$(PYTHON) scripts/check_includes.py src
	CC=clang $(CONFIGURE) -B build/lint -DLEAT_TESTS=ON -DLEAT_BENCH=ON -DLEAT_FUZZ=ON
	cmake --build build/lint --target console_lint
	@echo clang-tidy && printf '%s\n' $(filter %.c %.cpp,$(C_FILES)) | \
	    xargs -n 4 -P $(JOBS) clang-tidy -p build/lint --quiet --extra-arg=-fno-caret-diagnostics

format:
	@$(INSTALL) build format
	@clang-format -i $(C_FILES)
	$(CONFIGURE) -B build
	cmake --build build --target console_format

screenshots:
	@$(INSTALL) build test screenshots
	@$(MAKE) --no-print-directory all
	$(PYTHON) tests/e2e/screenshots.py build/screenshots $(SCREENSHOT_ARGS)

clean:
	rm -rf build
