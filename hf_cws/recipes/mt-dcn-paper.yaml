extends: dcn-paper
summary: MT-DCN at its paper's size, on the SIGHAN PKU and MSR corpora.
train:
  - {path: "sighan:pku", scheme: interleaved, parts: [train, test]}
  - {path: "sighan:msr", scheme: interleaved, parts: [train, test]}
dev:
  - {path: "sighan:pku", scheme: interleaved, parts: [dev]}
  - {path: "sighan:msr", scheme: interleaved, parts: [dev]}
test: [{path: "sighan:pku", split: test}, {path: "sighan:msr", split: test}]
data: {batches_per_corpus: 1500}
