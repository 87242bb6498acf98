-- Restores a payload, past the checksum that would stop a fuzzer, and tries the value's verbs.
local read = require "polya.store.reader"

local CALLS = {
  { "log_evidence" }, { "predict" }, { "predict", 1 }, { "sample", 2 }, { "update", { 1, 2 } },
  { "update", { 1, 2 }, { 2, 1 } }, { "cdf", 0.5 }, { "mean" }, { "partition" }, { "subsample", 1 },
  { "profile" },
}

return function(payload)
  local ran, value = pcall(read, payload, {})
  if not ran then return end
  pcall(tostring, value)
  for _, call in ipairs(type(value) == "userdata" and CALLS or {}) do
    pcall(value[call[1]], value, table.unpack(call, 2))
  end
end
