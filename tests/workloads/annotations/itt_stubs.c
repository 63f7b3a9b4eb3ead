/* Built as a program, and with -DENTRY=NAME as libraries, each with an ITT static part of its own.
 * LLVM's OpenMP library brings an older one. All make their domains before main. */
#include <ittnotify.h>

static __itt_domain *domain, *nameless;
static __itt_string_handle *step;

__attribute__((constructor)) static void make_domains(void)
{
	nameless = __itt_domain_create(NULL);
	domain = __itt_domain_create("shared");
	step = __itt_string_handle_create("step");
}

static void take_step(void)
{
	__itt_resume();
	__itt_task_begin(domain, __itt_null, __itt_null, step);
	__itt_task_end(domain);
	__itt_pause();
	__itt_task_begin(domain, __itt_null, __itt_null, step);
	__itt_task_end(domain);
}

#ifdef ENTRY
void ENTRY(void)
{
	take_step();
}
#else
void one(void), two(void);
int omp_get_max_threads(void);

int main(void)
{
	for (int i = 0; i < 2000; i++) {
		take_step();
		one();
		two();
		if (omp_get_max_threads() < 1)
			return 1;
	}
}
#endif
