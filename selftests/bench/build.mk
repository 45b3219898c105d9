# SPDX-License-Identifier: MIT

BENCH_COUNTED := malloc calloc realloc pthread_mutex_lock
BENCH_OBJECTS := $(LIB_OBJECTS) \
	$(call objects,selftests/bench/failures.c lib/cli/bench/gpu.c lib/cli/bench/floor.c)

$(BUILD)/selftests/bench/counts_test: private LIBS = $(LIB_LIBS) $(BENCH_COUNTED:%=-Wl,--wrap=%)
$(BUILD)/selftests/bench/counts_test: $(call objects,selftests/bench/counts_test.c) $(BENCH_OBJECTS)
	$(link_program)

$(BUILD)/selftests/bench/own_ring: private LIBS = $(LIB_LIBS) $(call pkg_config,--libs,$(CLI_PACKAGES))
$(BUILD)/selftests/bench/own_ring: $(call objects,selftests/bench/own_ring.c \
		lib/cli/bench/measure.c) $(BENCH_OBJECTS)
	$(link_program)

$(BUILD)/selftests/bench/accesses: $(call objects,selftests/bench/accesses.c) $(BUILD)/librig.so
	$(link_program)
