/**
 * @file Stands in for libc when the runtime is linked, and is never loaded. Linking with the real
 * one would record its versions, and a program on an older glibc would then refuse to start. These
 * are in every glibc and in musl; the use of any other is an error at link time, unless libc.h
 * makes it weak.
 */

// clang-format off
#define FUNCTIONS(X) \
	X(__errno_location) X(__stack_chk_fail) X(bcmp) X(dl_iterate_phdr) X(getenv) X(memcmp) \
	X(memcpy) X(memmove) X(mempcpy) X(memset) X(pthread_attr_destroy) X(pthread_attr_init) \
	X(pthread_self) X(snprintf) X(strchr) X(strcmp) X(strcspn) X(strlen) X(strncmp) \
	X(strnlen) X(strspn) X(strstr) X(unsetenv)
// clang-format on

#define DEFINE(name)                           \
	void stub_##name(void) __asm__(#name); \
	void stub_##name(void)                 \
	{                                      \
	}
FUNCTIONS(DEFINE)

char **environ;
void *stdin, *stdout;
