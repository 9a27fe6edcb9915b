format: jb-book
root: nbs/index
parts:
  - caption: Start
    chapters:
      - file: nbs/start/tutorial
      - file: nbs/start/own_data
      - file: nbs/start/choosing
  - caption: I. From scores to probabilities
    numbered: 1
    chapters:
      - file: nbs/scores/softmax
      - file: nbs/scores/losses
      - file: nbs/scores/linear
      - file: nbs/scores/kernel
      - file: nbs/scores/neural
  - caption: II. Label distributions
    numbered: 1
    chapters:
      - file: nbs/distributions/labels
      - file: nbs/distributions/metrics
      - file: nbs/distributions/learning
      - file: nbs/distributions/transformation
      - file: nbs/distributions/scaling
      - file: nbs/distributions/penalties
      - file: nbs/distributions/support_vectors
      - file: nbs/distributions/hidden
      - file: nbs/distributions/missing
  - caption: III. Label enhancement
    numbered: 1
    chapters:
      - file: nbs/enhancement/problem
      - file: nbs/enhancement/graphs
      - file: nbs/enhancement/fcm
      - file: nbs/enhancement/km
      - file: nbs/enhancement/lp
      - file: nbs/enhancement/lm
      - file: nbs/enhancement/glle
      - file: nbs/enhancement/correlations
      - file: nbs/enhancement/low_rank
      - file: nbs/enhancement/lesc
      - file: nbs/enhancement/levi
      - file: nbs/enhancement/lible
      - file: nbs/enhancement/conle
  - caption: IV. Labels as evidence
    numbered: 1
    chapters:
      - file: nbs/evidence/prior
      - file: nbs/evidence/votes
      - file: nbs/evidence/ratings
      - file: nbs/evidence/majorities
      - file: nbs/evidence/thresholds
      - file: nbs/evidence/sharpness
      - file: nbs/evidence/agreement
      - file: nbs/evidence/annotators
      - file: nbs/evidence/camps
      - file: nbs/evidence/next_vote
      - file: nbs/evidence/machines
      - file: nbs/evidence/population
      - file: nbs/evidence/tags
  - caption: V. What works
    numbered: 1
    chapters:
      - file: nbs/practice/recovery
      - file: nbs/practice/prediction
      - file: nbs/practice/later_enhancers
      - file: nbs/practice/learners
      - file: nbs/practice/diagnostics
      - file: nbs/practice/wrong_labels
      - file: nbs/practice/real_votes
      - file: nbs/practice/sentences
      - file: nbs/practice/many_crowds
      - file: nbs/practice/training
      - file: nbs/practice/million
  - caption: Appendix
    chapters:
      - file: nbs/appendix/neighbors
      - file: nbs/appendix/landmarks
      - file: nbs/appendix/solvers
      - file: nbs/appendix/bounded
      - file: nbs/appendix/newton
      - file: nbs/appendix/ranks
  - caption: Reference
    chapters:
      - file: nbs/reference/settings
      - file: nbs/reference/command
      - file: nbs/reference/files
      - file: nbs/reference/saving
      - file: nbs/reference/datasets
      - file: nbs/reference/paper
      - file: nbs/reference/experiments
      - file: nbs/reference/api
      - file: nbs/reference/notation
      - file: nbs/reference/glossary
      - file: nbs/reference/bibliography
      - file: nbs/reference/changelog
      - file: nbs/reference/contributing
