# SPDX-License-Identifier: MIT

BENCH_COUNTED := malloc calloc realloc pthread_mutex_lock

$(BUILD)/selftests/bench/counts_test: private LIBS = $(LIB_LIBS) $(BENCH_COUNTED:%=-Wl,--wrap=%)
$(BUILD)/selftests/bench/counts_test: $(call objects,selftests/bench/counts_test.c \
		lib/cli/bench/gpu.c lib/cli/bench/floor.c) $(LIB_OBJECTS)
	$(link_program)

$(BUILD)/selftests/bench/accesses: $(call objects,selftests/bench/accesses.c) $(BUILD)/librig.so
	$(link_program)
