/* C++ names: two instances of one template, one of them with a very long name.
 * Build: c++ -std=gnu++23 -O2 -g templates.cpp -o templates */
#include "truth.h"
#include <map>
#include <string>
#include <vector>

namespace geometry
{
template <typename Cell> struct Grid {
	KEEP void smooth(const char *name, double seconds)
	{
		SPAN(name, BURN(seconds));
	}
};
} // namespace geometry

int main()
{
	geometry::Grid<float>().smooth("plain", 0.15);
	geometry::Grid<std::map<std::string, std::vector<int>>>().smooth("nested", 0.3);
}
