# A version tag publishes the image, and a tag `<version>-prebuilt` whose action.yml pulls that
# image by its digest, so that users' jobs need not build it.
name: Publish

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}

jobs:
  test:
    name: test
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.11"
      - run: .ci/run

  publish:
    name: publish
    needs: test
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: write # the prebuilt tag
      packages: write # the image
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Push the image
        id: image
        run: |
          image="ghcr.io/${GITHUB_REPOSITORY,,}:${GITHUB_REF_NAME}"
          source="org.opencontainers.image.source=${GITHUB_SERVER_URL}/${GITHUB_REPOSITORY}"
          docker build --label "$source" --tag "$image" .
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          docker push "$image"
          echo "pinned=$(docker inspect --format '{{index .RepoDigests 0}}' "$image")" >>"$GITHUB_OUTPUT"
      - name: Tag an Action that pulls it
        env:
          PINNED: ${{ steps.image.outputs.pinned }}
        run: |
          sed -i "s|^  image: Dockerfile$|  image: docker://${PINNED}|" action.yml
          git -c user.name='github-actions[bot]' \
            -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
            commit --message "Pull the image of ${GITHUB_REF_NAME}" action.yml
          gh auth setup-git
          git push origin "HEAD:refs/tags/${GITHUB_REF_NAME}-prebuilt"
