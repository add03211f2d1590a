#include "solve/edges.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <vector>

namespace oddsmith {
namespace {

constexpr std::size_t most_extra_edges = 200;

struct Edge {
  Vector direction;
  std::vector<std::size_t> touched;  ///< the facets that it lies in, by the order of their cuts
};

Vector unit(Vector direction) {
  const double length = norm(direction);
  for (double& entry : direction) entry = std::abs(entry) < 1e-13 * length ? 0 : entry / length;
  return direction;
}

/// The edge in which a new facet cuts the side between two edges, if they are neighbours.
void add_crossing(const std::vector<Edge>& edges, Span heights, std::size_t above,
                  std::size_t below, std::vector<Edge>& result) {
  Edge crossing;
  std::ranges::set_intersection(edges[above].touched, edges[below].touched,
                                std::back_inserter(crossing.touched));
  const auto shares_the_side = [&](const Edge& edge) {
    return std::ranges::includes(edge.touched, crossing.touched);
  };
  if (std::ranges::count_if(edges, shares_the_side) > 2) return;
  crossing.direction =
      unit(moved(edges[below].direction, -heights[below] / heights[above], edges[above].direction));
  result.push_back(std::move(crossing));
}

std::vector<Edge> cut(const std::vector<Edge>& edges, Span facet, std::size_t label) {
  Vector heights(edges.size());
  std::vector<Edge> result;
  std::vector<Edge> kept;
  for (std::size_t i = 0; i < edges.size(); ++i) {
    const double height = dot(edges[i].direction, facet);
    heights[i] = std::abs(height) < 1e-12 ? 0 : height;
    if (heights[i] == 0) result.push_back(edges[i]);
    if (heights[i] > 0) kept.push_back(edges[i]);
  }
  for (std::size_t above = 0; above < edges.size(); ++above) {
    for (std::size_t below = 0; below < edges.size() && heights[above] > 0; ++below) {
      if (heights[below] < 0) add_crossing(edges, heights, above, below, result);
    }
  }
  for (Edge& edge : result) edge.touched.push_back(label);
  std::ranges::move(kept, std::back_inserter(result));
  return result;
}

}  // namespace

// Motzkin's double description: start from as many facets as dimensions, and cut with the others.
Matrix edges_of(const Matrix& facets) {
  const std::size_t dimension = facets.columns();
  const std::vector<std::size_t> first = pivot_columns(transposed(facets));
  if (facets.empty() || first.size() != dimension) return {};
  Matrix square(0, dimension);
  for (const std::size_t i : first) square.add_row(facets.row(i));
  const Matrix corners = transposed(inverse(square));
  std::vector<Edge> edges(dimension);
  for (std::size_t i = 0; i < dimension; ++i) {
    edges[i].direction = unit({corners.row(i).begin(), corners.row(i).end()});
    for (std::size_t k = 0; k < dimension; ++k) {
      if (k != i) edges[i].touched.push_back(k);
    }
  }
  for (std::size_t i = 0; i < facets.rows(); ++i) {
    if (std::ranges::find(first, i) == first.end())
      edges = cut(edges, facets.row(i), dimension + i);
    if (edges.size() > dimension + most_extra_edges) return {};
  }
  Matrix result(0, dimension);
  for (const Edge& edge : edges) result.add_row(edge.direction);
  return result;
}

}  // namespace oddsmith
