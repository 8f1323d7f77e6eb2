vim.bo.commentstring = '{{/* %s */}}'
