# SPDX-License-Identifier: MIT

HOST_SOURCES += selftests/macos/formats.c
