-- Allocations: the worked examples of Campbell, Cai and Broderick, conversions and distances.
local check = require "check"
local support = require "plugins.traits.support"

local A = traits.allocation
local T4 = A({ { 1 }, { 3, 4 }, { 3, 3 }, { 3, 3 }, { 1, 1, 4 } }, 4)
local COUNTS = traits.poisson { rates = crm.gamma { alpha = 3 } }

local function shown(lists)
  local parts = {}
  for i, list in ipairs(lists) do parts[i] = "{" .. table.concat(list, ",") .. "}" end
  return table.concat(parts)
end

check.test("the running example", function()
  check.equal(tostring(T4), "{{1,1,4},{1},{3,3},{3,3},{3,4}}")
  check.equal(tostring(T4:restrict(3)), "{{1,1},{1},{3,3},{3,3},{3}}")
  check.equal(tostring(T4:permute { 2, 3, 1 }), "{{1,1},{1,1},{1,4},{2,2,4},{2}}")
  check.equal(tostring(T4:profile()), "{{1,1},{1,2},{1},{2},{2}}")
  check.equal(T4:orderings(), 60)
  check.close(T4:log_orderings(), math.log(60), 1e-14)
  check.equal(T4:holders(), array { 1, 2, 1, 1, 2 })
  check.equal(T4:totals(), array { 1, 2, 2, 2, 3 })
  check.equal(T4:growth(), array { 2, 2, 5, 5 })
  assert(not T4:is_features() and not T4:is_partition())
end)

check.test("section 2: special cases, restriction, consistency and permutation", function()
  local features = A { { 1 }, { 3, 4 }, { 3, 1 }, { 3 } }
  assert(features:is_features() and not features:is_partition())
  assert(A { { 1, 3, 4 }, { 2 } }:is_partition())
  assert(A({ { 1 }, { 1, 2 } }, 3):is_consistent(A { { 1 }, { 1, 2, 4, 4 }, { 4, 4 } }))
  check.equal(A { { 1, 3, 4 }, { 1, 2 }, { 4 } }:restrict(1), A { { 1 }, { 1 } })
  assert(A { { 1, 2 }, { 1, 3 } }:is_consistent(A { { 1, 2 }, { 1 } }))
  assert(not A { { 1, 3 } }:is_consistent(A({ { 1, 1 } }, 2)))
  local swapped = A { { 1, 1, 2 }, { 2 }, { 3, 3 } }:permute { 2, 1 }
  check.equal(swapped, A { { 2, 2, 1 }, { 1 }, { 3, 3 } })
  check.equal(swapped:restrict(1), A { { 1 }, { 1 } })
  check.equal(A { { 1, 1, 2, 4 } }:permute { 2, 3, 1 }, A { { 2, 2, 3, 4 } })
end)

check.test("section 3: orders", function()
  check.equal(A { { 1 }, { 3, 3 } }, A({ { 3, 3 }, { 1 } }, 3, { "a", "b" }))
  assert(A({ { 1 } }, 1) ~= A({ { 1 } }, 2) and A { { 1, 2 } } ~= A { { 1 }, { 2 } })
  check.equal(shown(A { { 3 }, { 1, 2 }, { 2 }, { 1, 1, 2 } }:restrict(1):totable()), "{1}{1,1}")
  for _, pair in ipairs {
    { { 1, 3 }, { 2, 4 } }, { { 1, 2, 5 }, { 1, 3, 5 } }, { { 1, 1, 4 }, { 1, 2 } },
      { { 2, 3 }, { 2, 4 } },
  } do
    check.equal(shown(A { pair[2], pair[1] }:ordered():totable()), shown(pair))
  end
end)

check.test("sections 4 and 5: label multisets and profiles", function()
  check.equal(shown(A { { 2, 4 }, { 1, 2, 2 } }:ordered():labels { "a", "b" }), "{a}{a,a,b}{}{b}")
  check.equal(shown(A { { 2, 4 }, { 1, 2 } }:labels { "a", "b" }), "{a}{b,a}{}{b}")
  local t = A { { 1, 3, 4 }, { 2 }, { 2 } }
  check.equal(shown(t:labels { 0.5, 0.4, 0.8 }), "{0.5}{0.4,0.8}{0.5}{0.5}")
  check.equal(shown(t:permute { 2, 1, 4, 3 }:labels { 0.4, 0.8, 0.5 }), "{0.4,0.8}{0.5}{0.5}{0.5}")
  check.equal(tostring(A { { 1, 3, 4, 4, 2, 2, 2, 2 } }:profile()), "{{1,1,2,4}}")
  check.equal(A { { 1, 1, 2 }, { 2 }, { 3 }, { 3, 3, 3, 3, 1 } }:profile(),
    A({ { 1, 2 }, { 1 }, { 1 }, { 1, 4 } }, 4))
end)

check.test("ordering commutes with restriction, and every form converts back", function()
  seed(1)
  for trial = 1, 40 do
    local a, m = COUNTS:sample(6), trial % 7
    check.equal(shown(a:ordered():restrict(m):totable()), shown(a:restrict(m):ordered():totable()))
    check.equal(a:restrict(m):join(a:slice(m + 1)), a)
    check.equal(traits.from_labels(a:labels()), a)
    check.equal(A(a:totable(), 6), a)
    check.equal(traits.from_matrix(a:matrix()), a)
    check.equal(traits.from_frame(a:frame()), a)
    check.equal(traits.from_frame(a:frame "wide"), a)
  end
end)

check.test("names last through slices, files and frames", function()
  local a = traits.from_labels { { "oak", "ash" }, {}, { "elm", "oak", "oak" } }
  check.equal(shown(a[3]:labels()), "{elm,oak,oak}")
  check.equal(shown(support.round_trip(a):labels()), shown(a:labels()))
  check.equal(a:frame "wide".oak, array { 1, 0, 2 })
  check.equal(traits.from_columns({ "x", "y", "x" }, { "a", "a", "a" }, { 1, 0, 2 }),
    A({ { 1, 1, 1 } }, 2))
  local many = traits.from_clusters(array.fill(1, 1000):cumsum() + 10)
  check.equal(many[700]:names()[1], 710)
  check.equal(traits.from_clusters(many:clusters()), many)
  local edges = traits.from_edges({ "a", "b" }, { "b", "b" })
  check.equal(edges, A { { 1 }, { 1, 2, 2 } })
  check.equal(edges:frame "edges".to[1], "b")
  check.equal(support.round_trip(A({}, 2)), A({}, 2))
end)

local function least_difference(a, b, column, taken)
  if column > a.columns then return 0 end
  local best = math.huge
  for other = 1, b.columns do
    if not taken[other] then
      local cost = 0
      for i = 1, a.rows do cost = cost + (a:get(i, column) ~= b:get(i, other) and 1 or 0) end
      taken[other] = true
      best = math.min(best, cost + least_difference(a, b, column + 1, taken))
      taken[other] = nil
    end
  end
  return best
end

check.test("hamming is the least difference over all matchings", function()
  seed(2)
  local function random_counts()
    local rows = {}
    for i = 1, 5 do
      rows[i] = { 0, 0, 0, 0, 0 }
      for j = 1, 4 do rows[i][j] = math.max(0, math.random(-3, 2)) end
    end
    return matrix(rows)
  end
  for _ = 1, 100 do
    local a, b = random_counts(), random_counts()
    check.equal(distance(traits.from_matrix(a), traits.from_matrix(b)),
      least_difference(a, b, 1, {}))
  end
  check.equal(distance(T4, A({}, 4)), 7)
  check.equal(distance(A({}, 4), A({}, 4)), 0)
end)

check.test("distances between partitions", function()
  local a, b = traits.from_clusters { 1, 1, 2, 2 }, traits.from_clusters { 1, 2, 2, 2 }
  check.equal(distance(a, b, { metric = "binder" }), 3)
  local joint, second = 1.5 * math.log(2), -0.25 * math.log(0.25) - 0.75 * math.log(0.75)
  check.close(distance(a, b, { metric = "vi" }), 2 * joint - math.log(2) - second, 1e-14)
  check.fails("is not one", distance, a, T4, { metric = "vi" })
  check.fails("4 indices, but the other has 3", distance, a, b:restrict(3))
end)

check.test("bad input names its cause", function()
  check.fails("traits[2][1] must be", A, { { 1 }, { 0 } }, 2)
  check.fails("but is 3", A, { { 3 } }, 2)
  check.fails("but is 1.5", traits.from_matrix, { { 1, 1.5 } })
  check.fails("both named", A, { { 1 }, { 2 } }, 2, { "a", "a" })
  check.fails("1 names for 2 traits", A, { { 1 }, { 2 } }, 2, { "a" })
  check.fails("p[2] is 1", T4.permute, T4, { 1, 1 })
  check.fails("index 1 holds 3", T4.clusters, T4)
  check.fails("row 2 has -1", traits.from_frame, frame { { "oak", { 1, -1 } } })
  check.fails("log_orderings", T4.orderings, traits.from_clusters(array.fill(1, 200):cumsum()))
end)
