/* Multiplies matrices five times with a BLAS library that it loads privately. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 500, ROW_MAJOR = 101, AS_IS = 111 };

typedef void product_fn(int, int, int, int, int, int, double, const double *, int, const double *,
			int, double, double *, int);

int main(int argc, char **argv)
{
	static double a[N * N], c[N * N];
	printf("OpenMP is %s\n", dlsym(RTLD_DEFAULT, "GOMP_parallel") ? "there" : "absent");
	void *library = argc > 1 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
	product_fn *multiply = library ? dlsym(library, "cblas_dgemm") : NULL;
	if (!multiply)
		abort();
	for (int i = 0; i < N * N; i++)
		a[i] = i % 7;
	for (int round = 0; round < 5; round++)
		multiply(ROW_MAJOR, AS_IS, AS_IS, N, N, N, 1, a, N, a, N, 0, c, N);
	printf("%.0f\n", c[N + 1]);
	return 0;
}
