/** @file The registers and the instruction decoder of the CPU that hotwait is built for. */
#pragma once

#ifdef __x86_64__
#include "binary/x86_64/decode.h"
#include "binary/x86_64/registers.h"
#else
#error "src/binary has no folder for this CPU"
#endif
