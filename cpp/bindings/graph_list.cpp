#include "graph_list.hpp"

#include <string>

namespace ecokern::bindings {
namespace {

/// Calls visit(key, value) with borrowed references, which spares the counting.
template <class Visit>
void for_each_item(PyObject* dict, Visit visit) {
  if (!PyDict_Check(dict)) throw py::type_error("an adjacency must be made of dicts");
  PyObject* key = nullptr;
  PyObject* value = nullptr;
  for (Py_ssize_t position = 0; PyDict_Next(dict, &position, &key, &value) != 0;) visit(key, value);
}

/// The position of each node. Nodes numbered from zero in order need no table.
class Positions {
 public:
  explicit Positions(const py::dict& adjacency) {
    long next = 0;
    for_each_item(adjacency.ptr(), [&](PyObject* node, PyObject* /*neighbours*/) {
      int overflow = 0;
      numbered_ = numbered_ && PyLong_CheckExact(node) &&
                  PyLong_AsLongAndOverflow(node, &overflow) == next++;
    });
    if (numbered_) return;
    for_each_item(adjacency.ptr(), [&](PyObject* node, PyObject* /*neighbours*/) {
      const std::size_t position = table_.size();
      table_[node] = position;
    });
  }

  std::int32_t operator()(PyObject* node) const {
    if (numbered_ && PyLong_CheckExact(node)) return static_cast<std::int32_t>(PyLong_AsLong(node));
    // An edge may name node 1 as 1.0 or as a NumPy integer.
    if (numbered_) return py::int_(py::reinterpret_borrow<py::object>(node)).cast<std::int32_t>();
    PyObject* position = PyDict_GetItem(table_.ptr(), node);
    return position == nullptr ? -1 : static_cast<std::int32_t>(PyLong_AsLong(position));
  }

 private:
  bool numbered_ = true;
  py::dict table_;
};

}  // namespace

void GraphList::add_stack(const Array<double>& matrices) {
  if (matrices.ndim() != 3 || matrices.shape(1) != matrices.shape(2)) {
    throw InputError("adjacency matrices must be square");
  }
  const Index n = matrices.shape(1);
  for (Index i = 0; i < matrices.shape(0); ++i)
    graphs.push_back({n, matrices.data() + i * n * n, {}});
  owners_.push_back(matrices);
}

void GraphList::add_edges(Index n_nodes, const Array<graphs::Edge>& edges) {
  graphs.push_back({n_nodes, nullptr, view(edges)});
  owners_.push_back(edges);
}

void GraphList::add_adjacency(const py::dict& adjacency, bool multigraph,
                              const py::object& weight) {
  const Positions position_of(adjacency);
  std::vector<graphs::Edge> edges;
  bool any_weighted = false;
  const auto add = [&](std::int32_t from, std::int32_t to, PyObject* attributes) {
    PyObject* value = weight.is_none() ? nullptr : PyDict_GetItem(attributes, weight.ptr());
    any_weighted = any_weighted || value != nullptr;
    edges.push_back({from, to, value == nullptr ? 1 : PyFloat_AsDouble(value)});
    if (edges.back().weight == -1 && PyErr_Occurred() != nullptr) {
      PyErr_Clear();
      throw InputError("graph " + std::to_string(graphs.size()) +
                       " has a weight that is not a number");
    }
  };
  std::int32_t from = 0;
  for_each_item(adjacency.ptr(), [&](PyObject* /*node*/, PyObject* neighbours) {
    for_each_item(neighbours, [&](PyObject* neighbour, PyObject* data) {
      const std::int32_t to = position_of(neighbour);
      if (to >= from) return;
      if (multigraph) {
        for_each_item(data,
                      [&](PyObject* /*key*/, PyObject* attributes) { add(from, to, attributes); });
      } else {
        add(from, to, data);
      }
    });
    ++from;
  });
  n_unweighted += !edges.empty() && !any_weighted ? 1 : 0;
  n_weighted += any_weighted ? 1 : 0;
  graphs.push_back({from, nullptr, edge_lists_.emplace_back(std::move(edges))});
}

}  // namespace ecokern::bindings
