/* One costly line in a template, whose two instances differ in cost. */
namespace shapes
{
template <typename T> struct Grid {
	__attribute__((noinline)) T spin(T x, long steps)
	{
		/* A remark. */
		while (steps--)
			x = 1000003 / (x + 7); /* case: hot */
		return x;
	}
};
} // namespace shapes

int main(int argc, char **)
{
	double x = shapes::Grid<double>().spin(argc, 20000000L * argc); /* case: call */
	return shapes::Grid<long>().spin(long(x), 5000000L * argc) < 0;
}
