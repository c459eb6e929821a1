---
# counterchain_batch is a number of workers, or a percentage.
counterchain_batch_text: "{{ counterchain_batch | default('100%') }}"
counterchain_batch_size: >-
  {{ [1, (counterchain_live_workers | length) * (counterchain_batch_text[:-1] | int) // 100
         if counterchain_batch_text is search('%') else counterchain_batch_text | int] | max }}
