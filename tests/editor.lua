-- Opens a.cu, makes it faulty in the buffer alone, applies the offered fix, and saves what it saw.
local seen = {}
local function count_is(count)
  return vim.wait(120000, function() return #vim.diagnostic.get(0) == count end, 20)
end

vim.cmd("edit a.cu")
local client = vim.lsp.start_client({ cmd = { vim.env.CUDALINT, "lsp", "--no-toolkit" } })
vim.lsp.buf_attach_client(0, client)
vim.api.nvim_buf_set_lines(0, 1, 2, true, { "/* é😀 */ while (!*flag) {}" })
count_is(1)
seen.diagnostic = vim.diagnostic.get(0)[1]

local place = { line = 1, character = 0 }
local answers = vim.lsp.buf_request_sync(0, "textDocument/codeAction", {
  textDocument = { uri = vim.uri_from_bufnr(0) },
  range = { start = place, ["end"] = place },
  context = { diagnostics = {} },
}, 120000)
vim.lsp.util.apply_workspace_edit(answers[client].result[1].edit, "utf-16")
seen.cleared = count_is(0)
seen.line = vim.api.nvim_buf_get_lines(0, 1, 2, true)[1]
vim.fn.writefile({ vim.fn.json_encode(seen) }, "seen.json")
