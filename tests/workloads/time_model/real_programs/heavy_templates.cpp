/* Input for the compiler, which is the program under test: c++ -O2 -c heavy_templates.cpp */
#include <algorithm>
#include <map>
#include <utility>
#include <vector>

template <int N> struct Key {
	int value;
	bool operator<(const Key &other) const
	{
		return value % (N + 2) < other.value % (N + 2);
	}
};

template <int N> size_t count_groups(const std::vector<int> &values)
{
	std::vector<Key<N>> keys;
	for (int value : values)
		keys.push_back({value});
	std::sort(keys.begin(), keys.end());
	std::map<Key<N>, int> groups;
	for (Key<N> key : keys)
		groups[key]++;
	return groups.size();
}

template <int... N>
size_t count_each(const std::vector<int> &values, std::integer_sequence<int, N...>)
{
	return (count_groups<N>(values) + ...);
}

size_t count_all(const std::vector<int> &values)
{
	return count_each(values, std::make_integer_sequence<int, 6>());
}
