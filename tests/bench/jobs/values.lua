local function draws()
  return law.normal(0, 1):sample(1e6)
end

local function on_draws(name, verb)
  return {
    name = name, peer = "NumPy", ratio = 2,
    setup = function()
      local x = draws()
      return function() return verb(x) end
    end,
  }
end

-- It goes when the job does.
local function scratch_file()
  return setmetatable({ os.tmpname() }, { __gc = function(self) os.remove(self[1]) end })
end

local function csv_job(name, make_frame, total)
  return {
    name = name, peer = "NumPy", ratio = 2,
    setup = function()
      local file = scratch_file()
      make_frame():write(file[1])
      return function() return total(csv.read(file[1])) end
    end,
  }
end

return {
  csv_job("csv_numbers", function()
    local rounded, whole = (draws() * 1000 // 1) / 1000, draws() * 50 // 1
    return frame { { "x", draws() }, { "y", rounded }, { "n", whole } }
  end, function(f) return f.x:sd() end),
  csv_job("csv_labels", function()
    local genes = {}
    for i = 1, 1e6 do genes[i] = "g" .. math.random(20000) end
    return frame { { "gene", genes } }
  end, function(f) return #f.gene:distinct() end),
  {
    name = "csv_write", peer = "NumPy", ratio = 2,
    setup = function()
      local file, numbers = scratch_file(), frame { { "x", draws() } }
      return function()
        numbers:write(file[1])
        return #numbers
      end
    end,
  },
  on_draws("array_sd", function(x) return x:sd() end),
  on_draws("array_median", function(x) return x:quantile(0.5) end),
  on_draws("array_sorted", function(x) return x:sorted()[841345] end),
  on_draws("array_order", function(x) return x[x:order()[841345]] end),
  on_draws("array_formula", function(x) return (-0.5 * x ^ 2):exp():mean() end),
}
