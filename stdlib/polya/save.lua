---Writes a model or any other value to a file, bit for bit.
---Tables of values, frames and other plugins' models are saved too. The old file stays whole until
---the new one is complete. A Lua function cannot be saved: `save` names it, and `restore` must be
---given it again.
---```lua
---save({fitted = dp{alpha = 2}:update{"a", "b", "a"}, seed = seed()}, "model.polya")
---print(restore("model.polya").fitted)
---```
---@param value any
---@param path string
local function save(value, path)
  require("polya.store.file").save(value, path)
end

return save
