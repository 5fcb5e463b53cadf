// Finds shortest routes in a made-up network. Most of the time is in inlined templates.
#include <cstdio>
#include <map>
#include <queue>
#include <random>
#include <unordered_map>
#include <vector>

int main() {
	constexpr int towns = 10000;
	std::mt19937 random;
	std::vector<std::map<int, int>> roads(towns);
	for (int i = 0; i < 8 * towns; i++)
		roads[i % towns].emplace(random() % towns, 1 + random() % 100);

	for (int start = 0; start < 4; start++) {
		using Stop = std::pair<int, int>; // distance, town
		std::priority_queue<Stop, std::vector<Stop>, std::greater<>> next;
		std::unordered_map<int, int> reached;
		for (next.emplace(0, start); !next.empty();) {
			auto [distance, town] = next.top();
			next.pop();
			if (reached.emplace(town, distance).second)
				for (auto [to, length] : roads[town])
					next.emplace(distance + length, to);
		}
		std::printf("%zu\n", reached.size());
	}
}
