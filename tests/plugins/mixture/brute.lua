-- A mixture's posterior by listing every partition, from textbook marginal likelihoods.
local brute = {}

local function log_gamma(x)
  local shift = 0
  while x < 30 do shift, x = shift + math.log(x), x + 1 end
  return (x - 0.5) * math.log(x) - x + 0.5 * math.log(2 * math.pi) + 1 / (12 * x)
    - 1 / (360 * x ^ 3) + 1 / (1260 * x ^ 5) - shift
end

-- The log determinant of a matrix, and v' matrix^-1 v, by elimination in place.
local function eliminate(matrix, v)
  local log_determinant, form = 0, 0
  for i, row in ipairs(matrix) do
    log_determinant, form = log_determinant + math.log(row[i]), form + v[i] ^ 2 / row[i]
    for j = i + 1, #matrix do
      local factor = matrix[j][i] / row[i]
      v[j] = v[j] - factor * v[i]
      for k = i, #matrix do matrix[j][k] = matrix[j][k] - factor * row[k] end
    end
  end
  return log_determinant, form
end

-- Rows are {design..., y}; together the y have a multivariate Student law.
function brute.regression(mean, kappa, shape, scale)
  return function(rows)
    local covariance, residuals, n = {}, {}, #rows
    for i, a in ipairs(rows) do
      covariance[i], residuals[i] = {}, a[#a]
      for c = 1, #mean do residuals[i] = residuals[i] - mean[c] * a[c] end
      for j, b in ipairs(rows) do
        covariance[i][j] = i == j and 1 or 0
        for c = 1, #mean do covariance[i][j] = covariance[i][j] + a[c] * b[c] / kappa[c] end
      end
    end
    local log_determinant, form = eliminate(covariance, residuals)
    return log_gamma(shape + n / 2) - log_gamma(shape) - n / 2 * math.log(2 * math.pi * scale)
      - log_determinant / 2 - (shape + n / 2) * math.log(1 + form / (2 * scale))
  end
end

function brute.normal(mean, kappa, shape, scale)
  local marginal = brute.regression({ mean }, { kappa }, shape, scale)
  return function(values)
    local rows = {}
    for i, x in ipairs(values) do rows[i] = { 1, x } end
    return marginal(rows)
  end
end

function brute.mvnormal(mean, kappa, df, scale)
  local function log_determinant(rows)
    local d, n, sums, matrix = #mean, #rows, {}, {}
    for i = 1, d do
      sums[i] = 0
      for _, x in ipairs(rows) do sums[i] = sums[i] + x[i] - mean[i] end
    end
    for i = 1, d do
      matrix[i] = {}
      for j = 1, d do
        matrix[i][j] = scale[i][j] - sums[i] * sums[j] / (kappa + n)
        for _, x in ipairs(rows) do
          matrix[i][j] = matrix[i][j] + (x[i] - mean[i]) * (x[j] - mean[j])
        end
      end
    end
    return (eliminate(matrix, sums))
  end
  return function(rows)
    local d, n = #mean, #rows
    local sum = df / 2 * log_determinant {} - (df + n) / 2 * log_determinant(rows)
      + d / 2 * (math.log(kappa / (kappa + n)) - n * math.log(math.pi))
    for j = 0, d - 1 do sum = sum + log_gamma((df + n - j) / 2) - log_gamma((df - j) / 2) end
    return sum
  end
end

function brute.poisson(shape, rate)
  return function(counts)
    local total, sum = 0, shape * math.log(rate) - log_gamma(shape)
    for _, x in ipairs(counts) do total, sum = total + x, sum - log_gamma(x + 1) end
    return sum + log_gamma(shape + total) - (shape + total) * math.log(rate + #counts)
  end
end

function brute.categorical(categories, concentration)
  return function(rows)
    local sum = 0
    for j, count in ipairs(categories) do
      local seen = {}
      for i, row in ipairs(rows) do
        local chance = ((seen[row[j]] or 0) + concentration) / (i - 1 + count * concentration)
        sum = sum + math.log(chance)
        seen[row[j]] = (seen[row[j]] or 0) + 1
      end
    end
    return sum
  end
end

-- Averages a likelihood, given on arrays, over a grid of the quantiles of two priors.
function brute.on_grid(first, second, likelihood)
  local size, a, b = 100, {}, {}
  for i = 1, size do
    local x, y = first:quantile((i - 0.5) / size), second:quantile((i - 0.5) / size)
    for j = 1, size do a[(i - 1) * size + j], b[(j - 1) * size + i] = x, y end
  end
  a, b = array(a), array(b)
  return function(rows)
    local product = 1
    for _, row in ipairs(rows) do product = product * likelihood(row, a, b) end
    return math.log(product:mean())
  end
end

local function each_partition(n, visit, labels, blocks)
  if #labels == n then return visit(labels, blocks) end
  for label = 1, blocks + 1 do
    table.insert(labels, label)
    each_partition(n, visit, labels, math.max(blocks, label))
    table.remove(labels)
  end
end

function brute.each_partition(n, visit)
  each_partition(n, visit, {}, 0)
end

-- `log_prior` takes a list of labels. Gives the log evidence, the mean number of clusters, the
-- chance that the first two share one, and every partition with its chance.
function brute.posterior(log_prior, log_marginal, rows)
  local known, all, total, clusters, together = {}, {}, 0, 0, 0
  brute.each_partition(#rows, function(labels, blocks)
    local log_weight = log_prior(labels)
    for block = 1, blocks do
      local members, key = {}, 0
      for i, label in ipairs(labels) do
        if label == block then members[#members + 1], key = rows[i], key + (1 << i) end
      end
      known[key] = known[key] or log_marginal(members)
      log_weight = log_weight + known[key]
    end
    local weight = math.exp(log_weight)
    table.insert(all, { weight = weight, table.unpack(labels) })
    total, clusters = total + weight, clusters + weight * blocks
    together = together + (labels[1] == labels[2] and weight or 0)
  end)
  for _, each in ipairs(all) do each.weight = each.weight / total end
  return { log_evidence = math.log(total), clusters = clusters / total, together = together / total,
    partitions = all }
end

function brute.prior_of(model, groups)
  return function(labels)
    local seen = groups and model:update({ table.unpack(groups, 1, #labels) }, labels)
    return (seen or model:update(labels)):log_evidence()
  end
end

return brute
