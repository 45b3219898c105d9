# SPDX-License-Identifier: MIT

AMD_TESTS := $(BUILD)/selftests/amd-decoder
AMD_DECODER := $(call objects,$(wildcard kmod/amd/*.c) selftests/decoders/host.c kmod/listing.c \
	kmod/text.c)
AMD_BENCH := $(call objects,selftests/amd-decoder/bench.c) $(BUILD)/sim/amd-rack.o

$(OBJ)/selftests/amd-decoder/%: DIR_FLAGS = $(DECODER_FLAGS) -Iselftests/sim
# The harness defines fixtures without prototypes.
$(OBJ)/selftests/amd-decoder/%_test.o $(OBJ)/selftests/amd-decoder/%_test.tidy: \
	WARNINGS += -Wno-missing-prototypes

$(AMD_TESTS)/discovery_test: $(call objects,selftests/amd-decoder/discovery_test.c \
		kmod/amd/discovery.c selftests/sim/amd/ipd.c)
	$(link_program)

$(AMD_TESTS)/files_test $(AMD_TESTS)/show: LIBS += -lm -ldl

$(AMD_TESTS)/files_test: $(call objects,selftests/amd-decoder/files_test.c) $(AMD_BENCH) \
		$(AMD_DECODER)
	$(link_program)

$(AMD_TESTS)/show: $(call objects,selftests/amd-decoder/show.c) $(AMD_BENCH) $(AMD_DECODER)
	$(link_program)

$(AMD_TESTS)/card.fuzz: $(call objects,selftests/sim/amd/ipd.c) $(AMD_DECODER)
