# SPDX-License-Identifier: MIT

AMD_PCI_TESTS := $(BUILD)/selftests/amd-pci

$(AMD_PCI_TESTS)/formats_test: $(call objects,selftests/amd-pci/formats_test.c lib/core/error.c \
		$(addprefix lib/amd/formats/,ucode.c pte.c mqd.c ih.c))
	$(link_program)

$(AMD_PCI_TESTS)/client: $(call objects,selftests/amd-pci/client.c) $(BUILD)/librig.so
	$(link_program)

$(AMD_PCI_TESTS)/stages: $(call objects,selftests/amd-pci/stages.c) $(BUILD)/librig.so
	$(link_program)
