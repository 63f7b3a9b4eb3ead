/* Two functions compile to the same instructions, and the linker keeps one body. Only `sum_prices`
 * does real work; `count_errors` is called once, for a few nanoseconds. */
#include "truth.h"

KEEP unsigned long count_errors(const unsigned long *errors, long n)
{
	unsigned long total = 0;
	for (long i = 0; i < n; i++)
		total = total * 31 + errors[i];
	return total;
}

KEEP unsigned long sum_prices(const unsigned long *prices, long n)
{
	unsigned long total = 0;
	for (long i = 0; i < n; i++)
		total = total * 31 + prices[i];
	return total;
}

static unsigned long table[4096];
static volatile unsigned long sink;
static unsigned long (*volatile either)(const unsigned long *, long) = sum_prices;

KEEP static void bill(void)
{
	for (int i = 0; i < 40000; i++)
		sink = sum_prices(table, 4096);
}

/* Nothing tells which of the two a pointer was meant for. */
KEEP static void audit(void)
{
	for (int i = 0; i < 20000; i++)
		sink = either(table, 4096);
}

int main(void)
{
	SPAN("count_errors", sink = count_errors(table, 1));
	SPAN("sum_prices", bill());
	SPAN("either", audit());
	return 0;
}
