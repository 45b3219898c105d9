# SPDX-License-Identifier: MIT

NV_PCI_TESTS := $(patsubst $(OBJ)/%.o,$(BUILD)/%,$(call objects,$(wildcard selftests/nv-pci/*_test.c)))
NV_PCI_HOST_PROGRAMS := $(NV_PCI_TESTS) $(BUILD)/selftests/nv-pci/write_seeds
NV_PCI_FORMATS := $(call objects,lib/core/error.c lib/nv/formats/vbios.c \
	lib/nv/formats/page_table.c $(wildcard lib/nv/formats/gsp_*.c))

$(NV_PCI_HOST_PROGRAMS): private LIBS = $(LIB_LIBS)
$(NV_PCI_HOST_PROGRAMS): $(BUILD)/%: $(OBJ)/%.o $(call objects,selftests/nv-pci/samples.c) $(NV_PCI_FORMATS)
	$(link_program)

$(BUILD)/selftests/nv-pci/owner: $(call objects,selftests/nv-pci/owner.c) $(BUILD)/librig.so
	$(link_program)
