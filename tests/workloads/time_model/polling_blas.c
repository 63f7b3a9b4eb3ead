/* Between matrix products, OpenBLAS's workers yield in a loop. */
#include "cases.h"

void cblas_dgemm(int order, int a_form, int b_form, int m, int n, int k, double alpha,
		 const double *a, int a_stride, const double *b, int b_stride, double beta,
		 double *c, int c_stride);

enum { N = 160, ROW_MAJOR = 101, PLAIN = 111 };
static double a[N * N], b[N * N], c[N * N];

WORK(assemble, 0.02)

KEEP static void await_input(void)
{
	SPAN("await_input", usleep(20000));
}

int main(void)
{
	for (int step = 0; step < 8; step++) {
		cblas_dgemm(ROW_MAJOR, PLAIN, PLAIN, N, N, N, 1, a, N, b, N, 0, c, N);
		assemble();
		await_input();
	}
	return 0;
}
