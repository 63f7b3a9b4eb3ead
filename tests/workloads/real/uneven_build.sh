#!/bin/sh
# uneven_build.sh
# Writes a project for `make -j2`: eight small C files, and then one large C++ file.
set -e
for i in 1 2 3 4 5 6 7 8; do
	for j in $(seq 25); do
		echo "int f${i}_$j(int *a, int n) { int s = 0; while (n--) s += a[n] * $j; return s; }"
	done >"small$i.c"
done
cat >large.cpp <<'END'
#include <map>
#include <regex>
#include <string>
bool matches(const std::map<int, std::string> &all, const char *pattern)
{
	return std::regex_search(all.begin()->second, std::regex(pattern));
}
END
cat >Makefile <<'END'
CFLAGS = -O2
CXXFLAGS = -O0
all: $(patsubst %.c,%.o,$(wildcard small*.c)) large.o
END
