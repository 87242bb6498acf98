-- Grows edge-exchangeable graphs, and shows which are sparse and which dense.
local job = require "polya.job"

local SIZES = 30

---The vertices and the distinct edges of the graph's beginnings.
---@param graph any
---@return any frame
local function growth_of(graph)
  local ends, vertices = graph:frame("edges"), graph:growth()
  local from, to, joined, distinct = ends.from, ends.to, {}, 0
  local rows, next_size = {}, 10
  for edge = 1, graph.n do
    local pair = math.max(from[edge], to[edge]) * (graph.k + 1) + math.min(from[edge], to[edge])
    distinct, joined[pair] = distinct + (joined[pair] and 0 or 1), true
    if edge >= next_size or edge == graph.n then
      table.insert(rows, { edges = edge, vertices = vertices[edge], distinct_edges = distinct })
      next_size = edge * (graph.n / 10) ^ (1 / SIZES)
    end
  end
  return frame.from_rows(rows, { "edges", "vertices", "distinct_edges" })
end

---The power of the vertices at which distinct edges grow, over the later half of the curve.
---@param curve any
---@return number
local function exponent_of(curve)
  local first, last = curve[#curve // 2], curve[#curve]
  return math.log(last.distinct_edges / first.distinct_edges)
    / math.log(last.vertices / first.vertices)
end

job.run({
  name = "graph-growth",
  summary = "Grows edge-exchangeable graphs, and shows which are sparse and which dense.",
  example = "polya --run graph-growth --sigma 0,0.5 --out results",
  options = {
    { "edges", value = "N", type = "integer", min = 1000, max = 1e7, default = 200000,
      help = "edges in each graph" },
    { "alpha", value = "A", type = "number", min = 1, max = 1000, default = 10,
      help = "the mass of the popularities' CRM" },
    { "sigma", value = "LIST", type = "numbers", min = 0, max = 0.95,
      help = "its discounts; by default 0,0.4,0.8" },
  },
}, arg, function(options, report)
  local growth = {
    title = "Growth", xlabel = "vertices", ylabel = "distinct edges", xlog = true, ylog = true,
  }
  local degrees = { title = "Degrees", xlabel = "degree", ylabel = "vertices with at least that",
    xlog = true, ylog = true }
  local rows = {}
  for i, sigma in ipairs(options.sigma or { 0, 0.4, 0.8 }) do
    local weights = crm.gengamma { alpha = options.alpha, sigma = sigma }
    local graph = traits.graph { weights = weights }:sample(options.edges)
    local curve, label, points =
      growth_of(graph), ("sigma = %g"):format(sigma), graph:figure("degrees")[1]
    local last = curve[#curve]
    growth[i] = { "line", x = curve.vertices, y = curve.distinct_edges, label = label }
    degrees[i] = { "line", x = points.x, y = points.y, label = label }
    rows[i] = { sigma = sigma, vertices = last.vertices, distinct_edges = last.distinct_edges,
      density = 2 * last.distinct_edges / (last.vertices * (last.vertices - 1)),
      exponent = exponent_of(curve) }
  end
  local complete = array.logspace(5, math.sqrt(2 * options.edges), SIZES)
  table.insert(growth, { "line", x = complete, y = complete * (complete - 1) / 2, color = "grey",
    dashed = true, label = "complete graph" })
  report:text(("Each graph has %d edges, and popularities from a generalised gamma CRM. It is "
    .. "dense if its distinct edges grow as the square of its vertices, which in the limit holds "
    .. "only for sigma = 0. The exponent is that power, measured on this sample.")
      :format(options.edges))
  report:table("graphs", frame.from_rows(rows,
    { "sigma", "vertices", "distinct_edges", "density", "exponent" }))
  report:figure("growth", { panels = { growth, degrees }, columns = 2 })
end)
